"""The methods that Word2Vec and Doc2Vec share, one group a module."""
