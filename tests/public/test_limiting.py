from picmesh_gateway.public import limiting
from picmesh_gateway.public.limiting import RateLimit, visitor_at


def test_a_minutes_allowance_may_be_spent_at_once_and_comes_back_evenly():
    limit = RateLimit(per_minute=3)
    assert [limit.wait("a", 100) for _ in range(5)] == [0, 0, 0, 20, 20]
    assert limit.wait("b", 100) == 0
    assert [limit.wait("a", 120) for _ in range(2)] == [0, 20]


def test_the_visitor_who_has_been_away_longest_is_forgotten(monkeypatch):
    monkeypatch.setattr(limiting, "MAX_VISITORS", 2)
    limit = RateLimit(per_minute=1)
    assert [limit.wait(visitor, 0) for visitor in "abcca"] == [0, 0, 0, 60, 0]


def test_an_ipv6_network_is_one_visitor():
    assert visitor_at("2001:db8::1") == visitor_at("2001:db8::f:2") != visitor_at("2001:db8:1::1")
    assert visitor_at("::ffff:192.0.2.1") == visitor_at("192.0.2.1") != visitor_at("192.0.2.2")
