"""A made-up bookshop, and a week in its life."""
