"""The combiner: commits what services deliver, and issues the tasks whose needs are then met."""
