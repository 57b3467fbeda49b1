"""Everything that an installation holds, as one file that any later release can read on either database."""
