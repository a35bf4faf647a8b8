"""The rankers that the models are compared with. docs/evaluation.md gives each formula."""
