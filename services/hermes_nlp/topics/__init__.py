"""What a document is about: the top level of IPTC Media Topics, and the topics that a user adds."""
