# The three studies at the papers' settings, on data that anyone can download.
study: paper
corpus: 10kgnad-test
reference: german-wikipedia
first_page: papers

topic_counts: [10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 150, 200, 250, 300, 350, 400, 450, 500]
seeds: 10
sweeps: 1000
perplexity_seeds: 3
control_topics: 5000

embedding_words: null
umap_seeds: 5

questions: [squad-dev, xquad-de]
lda_topics: [10, 20, 40, 80, 200]
comparison_seeds: 3
