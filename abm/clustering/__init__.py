"""The ways to cluster and to weigh members. Any protocol can use any of them."""
