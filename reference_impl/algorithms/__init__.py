"""SBMM and SBSM (Cui & Du) and PMVI (Zhong et al.), each beside its pseudocode."""
