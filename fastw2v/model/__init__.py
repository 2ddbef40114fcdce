"""The parts that `Word2Vec` is made of: its settings, vocabulary, weights, text and run."""
