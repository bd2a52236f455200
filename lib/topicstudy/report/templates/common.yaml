# Words that every notebook's section may use. A section's own file adds to these, or replaces them.
items:
  reference:
    text: >-
      {% if outside is sameas texts %}Coherence was counted in {{ outside.name }} itself, which flatters models with
      many topics.{% else %}Coherence was counted in {{ outside.name }}.{% endif %}
  model:
    title: The chosen model
    caption: Open it with ts.load_model.
  passages: {place: nowhere}

# A heading, an explanation, and "%" for a column of shares.
columns:
  topic: [Topic]
  topics: [Topics]
  name: [Name]
  id: [Document]
  seed: [Seed]
  method: [Method]
  documents: [Documents]
  words: [Likeliest words]
  keywords: [Keywords]
  share: [Share, "of all words in the corpus.", "%"]
  low: [Low]
  high: [High, "with Low, the ends of a 95% interval."]
  npmi: [NPMI, "coherence, or how often the ten likeliest words stand together in the reference texts. Higher is better; pairs that never meet there pull it below 0."]
  coverage: [Coverage, "the share of those words that the reference has.", "%"]
  diversity: [Diversity, "the share of top words that no other topic repeats.", "%"]
  perplexity: [Perplexity, "the model's surprise at unseen text; lower is better."]

references:
  blei2003: {author: "Blei, David M. and Ng, Andrew Y. and Jordan, Michael I.", year: 2003, title: Latent Dirichlet Allocation, journal: Journal of Machine Learning Research, volume: 3, pages: 993--1022}
  griffiths2004: {author: "Griffiths, Thomas L. and Steyvers, Mark", year: 2004, title: Finding Scientific Topics, journal: Proceedings of the National Academy of Sciences, volume: 101, pages: 5228--5235}
  lau2014: {author: "Lau, Jey Han and Newman, David and Baldwin, Timothy", year: 2014, title: "Machine Reading Tea Leaves: Automatically Evaluating Topic Coherence and Topic Model Quality", booktitle: Proceedings of EACL, pages: 530--539}
  reimers2019: {author: "Reimers, Nils and Gurevych, Iryna", year: 2019, title: "Sentence-BERT: Sentence Embeddings using Siamese BERT-Networks", booktitle: Proceedings of EMNLP-IJCNLP, pages: 3982--3992}
  sievert2014: {author: "Sievert, Carson and Shirley, Kenneth", year: 2014, title: "LDAvis: A Method for Visualizing and Interpreting Topics", booktitle: "Proceedings of the Workshop on Interactive Language Learning, Visualization, and Interfaces", pages: 63--70}
