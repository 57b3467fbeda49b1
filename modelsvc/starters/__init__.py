"""Models that ship with Turnmark, so that a new project has proposals before anyone has coded."""
