"""The ranking that users see: a formula, and a correction to it that is learned from hidden links."""
