"""Following X through its API v2, which bills for every post and author that is read."""
