"""The set GNN of Ding, Dahal, Adhikari and Jha, which scores a hypothesis as a set of concepts."""
