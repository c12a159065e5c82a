"""The eye as the arena offers it: the games' shipped eyes, their grades as text, and a server for agents."""
