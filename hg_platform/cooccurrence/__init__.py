"""Which concepts are indexed together: the tensor, the index to citations, and views of both."""
