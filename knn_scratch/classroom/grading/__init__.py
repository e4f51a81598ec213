"""Grade a whole class: from a download of submissions to a gradebook that can be imported."""
