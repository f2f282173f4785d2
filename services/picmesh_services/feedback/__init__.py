"""Search that learns from marks, after Kundu and Chowdhury (2010)."""
