"""Signing in and staying signed in: what ties django-allauth to Turnmark's accounts."""
