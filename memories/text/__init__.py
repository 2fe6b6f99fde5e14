"""Sentences, words, stop words and stems, for everything but stored search terms. No Django."""
