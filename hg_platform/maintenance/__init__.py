"""Keeping a store healthy: its status, its verification and repair, and its retention."""
