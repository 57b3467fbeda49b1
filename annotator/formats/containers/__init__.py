"""What many formats are wrapped in: zips, XML and JSON."""
