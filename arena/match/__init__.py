"""One match: the host, the seats and the referee as plain code. The actors only carry their messages."""
