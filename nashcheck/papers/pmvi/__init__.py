"""Zhong et al.: pessimistic minimax value iteration in linear games."""
