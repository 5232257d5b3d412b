"""What a player or a caster asks of his own library while he plays. The app shows it."""
