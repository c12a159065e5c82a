"""What the role-playing games share. Each adds only an `Adventure`, its settings and its set-up."""
