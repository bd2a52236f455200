# Paragraphs of eight English Wikipedia articles that ship with gensim. Only the embedding model is downloaded.
study: demo
corpus: wikipedia-demo
