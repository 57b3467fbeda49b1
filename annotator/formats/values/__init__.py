"""Times, names and roles, as people write them in any format."""
