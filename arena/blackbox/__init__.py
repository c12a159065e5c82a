"""The black box: the one record of a match, from which scores, statistics and reports are derived."""
