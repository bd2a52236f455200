# Run this with: topicstudy run study.yaml
# Only corpus and language are needed. Remove the # before a line to use it.

study: my-study              # results go to figures/my-study/
corpus: texts                # a folder, archive, table or TEI file, counted from this file's folder
language: en                 # de, en, fi, fr, es, …
# reference: other-texts     # many other texts in the same language, to count coherence in
# jobs: 4                    # cores to use (default: all), or a Dask scheduler's address

reading:
  # text: body               # the column with the texts, if it is not obvious
  # label: section           # the column with known classes; subfolders count as classes too
  # work: speaker            # documents with the same value stay together in folds and intervals
  # metadata: metadata.csv   # joined to the files by name
  # chunk_words: 1000        # works over five times as long are cut into parts of this length
  # lemmatised: true         # the texts already consist of lemmas
  # extra_stop_words: [chapter, page]   # a list or a file
  # keep_words: [will]       # taken off the stop list
  # min_documents: 2         # drop words found in fewer documents
  # max_share: 0.5           # drop words found in a larger share of the documents
  # phrases: true            # join pairs such as new_york

# 1. How many topics?
# topic_counts: [10, 20, 30, 50]   # default: scaled to the corpus
# seeds: 5
# chosen_topics: 20                # overrides the advice
# group_by: [year, party]          # metadata to compare topic shares by

# 2. Tuning BERTopic
# wanted_topics: [10, 30]
# embedding_words: null            # embed all documents rather than a sample of 400,000 words

# 3. Which model finds the right document?
# questions: [questions.csv]       # columns: question, document

# 4. Topic review
# review_topics: [10, 20]          # default: the models that notebooks 1 and 2 chose
# include_texts: false             # leave the texts out of the viewers
# codebook: codebook.yaml
