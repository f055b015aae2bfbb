"""From users' files, frames and arrays to checked, labelled counts."""
