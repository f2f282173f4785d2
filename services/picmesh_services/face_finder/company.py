"""How many people a query names."""

import re

from picmesh.people import opens_a_name

_JOINT = re.compile(r",? (?:and|with) | ?[,&+] ?", re.IGNORECASE)
# What follows in "Ann at Marks and Spencer" is not her company.
_SETTING = re.compile(r" (?:at|in|on|by|near|from|to) .*", re.IGNORECASE)
_INSTITUTION = re.compile(r"\b(?:museum|college|university|hospital|hotel|street)\b", re.IGNORECASE)


def people_named(query: str) -> int:
    """2 for "Ann and Bob Smith at home". 0 for "salt and pepper" or "Trinidad and Tobago"."""
    company = _SETTING.sub("", " ".join(query.replace('"', " ").split()))
    firsts = [part.split()[0] for part in _JOINT.split(company) if part.strip()]
    if not any(map(opens_a_name, firsts)) or _INSTITUTION.search(company):
        return 0
    # No list has every name. Next to one that is known, a capital is enough.
    return sum(opens_a_name(first) or first.istitle() for first in firsts)
