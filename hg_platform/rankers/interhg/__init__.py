"""InterHG of Wang et al., which embeds concepts and semantic types in one space."""
