"""Names the regions of a picture, joins them into objects, and finds pictures by those."""
