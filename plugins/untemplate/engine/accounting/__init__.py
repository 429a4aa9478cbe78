"""Accounts for a page: is each value its column's, is each record read once, and is the page whole?"""
