"""BZFlag 2.4: the distribution's own server and clients, in lockstep."""
