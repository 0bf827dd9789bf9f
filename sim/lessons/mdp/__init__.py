"""A decision process under a policy: v and q, the MRP that it induces, and its episodes."""
