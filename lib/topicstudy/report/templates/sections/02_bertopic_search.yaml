title: Tuning BERTopic
items:
  plain:
    place: papers
    title: BERTopic as it comes
    caption: The four libraries at BERTopic's own settings, on the openings of {{ table.documents.sum() }} documents. Topic -1 holds the outliers.
  embedding:
    method: >-
      For BERTopic {{ cite("grootendorst2022") }}, {{ documents|f(",") }} documents were embedded with {{ embedding_model }}
      {{ cite("reimers2019") }}, each {{ "as the mean of its pieces" if whole_documents else "by its opening" }}.
  embedding-by-words:
    text: >-
      These texts are too long for the language model to read quickly, so BERTopic knows them by their words alone, without the
      words' order. Raise embedding_words above {{ words|f(",") }} to have every passage read.
    method: >-
      For BERTopic {{ cite("grootendorst2022") }}, the {{ embedded|f(",") }} most widespread lemmas were embedded with {{ embedding_model }}
      {{ cite("reimers2019") }}. Each of {{ documents|f(",") }} documents was represented by the TF-IDF-weighted mean of its lemmas' vectors,
      joined to up to 100 dimensions of latent semantic analysis {{ cite("deerwester1990") }}.
  maps:
    place: papers
    title: The same documents under different n_neighbors
    caption: UMAP in two dimensions, with cosine distance and min_dist 0. Colours are the known classes, which UMAP never sees.
  spanning-tree:
    place: papers
    title: The spanning tree under mutual reachability
    caption: A sample of {{ table|length + 1 }} documents. The circles are three of the core distances.
  dendrogram: {place: papers, title: The same tree as a dendrogram, caption: The flat cut removes the longest tenth of the edges.}
  condensed-tree: {place: papers, title: The condensed tree, caption: Branches narrow as documents fall out of them.}
  article-keywords:
    place: papers
    title: "The article's settings: {{ found.topics }} topics, {{ found.outliers|f('.0%') }} outliers"
  cells:
    title: Every cell of the search
    caption: Means over seeds, with the reason if a cell is ineligible. {{ reference_note }}
    method: >-
      UMAP {{ cite("mcinnes2018") }} and HDBSCAN {{ cite("campello2013") }} were run in {{ table|length }} settings from
      {{ umap_seeds }} random start{{ "s" if umap_seeds > 1 }}, and scored by DBCV {{ cite("moulavi2014") }}.
  solutions:
    title: Solutions compared
    shown: [solution, n_neighbors, n_components, min_cluster_size, min_samples, method, topics, outliers, dbcv, stability, npmi, ami]
    caption: "{{ reference_note }}"
    text: |-
      BERTopic, a second and quite different method, finds {{ chosen.topics }} topics, and leaves {{ chosen.outliers|f(".0%") }} of the
      documents as outliers. Set wanted_topics to choose broader or finer ones. The highest DBCV of all ({{ top.dbcv|f(".2f") }})
      goes to a solution with {{ top.topics }} topics.
      {% if best_ami > 0 %}

      The choice did not look at the known classes. Its agreement with them (AMI {{ chosen.ami|f(".2f") }}) is
      {{ (chosen.ami / best_ami)|f(".0%") }} of the best in the search; the highest DBCV reaches {{ (top.ami / best_ami)|f(".0%") }}.
      {% endif %}
    method: >-
      Among the settings that gave {{ span|min }} to {{ span|max }} topics, the one with the best product of DBCV (scaled from 0 to 1)
      and stability between starts was chosen: n_neighbors = {{ chosen.n_neighbors }}, n_components = {{ chosen.n_components }},
      min_cluster_size = {{ chosen.min_cluster_size }}, min_samples = {{ chosen.min_samples }}, {{ chosen.method }} selection and
      seed {{ chosen.seed }}. It has {{ chosen.topics }} topics.
  scores:
    place: papers
    title: Scores against the number of topics
    caption: Every cell and seed of the search. DBCV is how well the clusters are separated, and AMI their agreement with the known classes.
  grid:
    place: papers
    title: Around the chosen cell
    caption: Means over seeds. The chosen cell is framed, and a dash marks an ineligible one.
  spaces:
    place: papers
    title: The same HDBSCAN settings in each UMAP space
    caption: Means over the cells that have clusters in every space. DBCV judges clusters within one map, so these differences are due to the map alone.
  granularities: {place: papers, title: The largest topics at each granularity}
  placed:
    text: >-
      BERTopic clustered a random sample of {{ sample|f(",") }} of the {{ texts|length|f(",") }} documents. The others were given a topic,
      or marked as outliers, by their words. Within the sample, that agrees with BERTopic for {{ agreement|f(".0%") }} of the documents.
      Switch embedding_words off to embed and cluster them all.
    method: >-
      These documents were a random sample. The other {{ (texts|length - sample)|f(",") }} were assigned by a linear support vector machine
      on TF-IDF weights, which reproduced {{ agreement|f(".0%") }} of the sample's assignments in five-fold cross-validation.
  topics:
    title: BERTopic's topics
    shown: [topic, name, documents, keywords, npmi]
    caption: >-
      {{ outliers|f(".0%") }} of the documents {{ "were outliers, and were reassigned" if reassign_outliers else "are outliers" }}. {{ reference_note }}
  documents: {title: Each document's BERTopic topic, caption: Outliers have topic -1.}
  model: {title: The BERTopic model, caption: Open it with ts.load_model.}
  c-tf-idf:
    place: papers
    title: c-TF-IDF for the largest topic
    caption: Its four best keywords, then four of its frequent words that are common everywhere.
  document-map:
    title: The documents and their BERTopic topics
    caption: Each mark is a document, and near ones are alike in meaning. The map has two dimensions, so topics may seem to overlap.
  claims:
    place: papers
    text: >-
      Machine Learning: Besser kategorisieren mit Topic Modeling, an article on heise online, tuned BERTopic by a search
      scored with DBCV.
    caption: >-
      A claim holds if every part of its rule is met, fails if every part is contradicted, and holds partly if some are met and
      the rest contradicted. Evidence too weak to decide leaves it not tested. Brackets are 95% intervals.

columns:
  solution: [Solution]
  granularity: [Granularity]
  n_neighbors: [Neighbours, "UMAP's n_neighbors."]
  n_components: [Dimensions, "UMAP's n_components."]
  min_cluster_size: [Least size, "HDBSCAN's min_cluster_size."]
  min_samples: [Least samples, "HDBSCAN's min_samples."]
  method: [Selection, "eom takes the most lasting clusters, and leaf the finest."]
  outliers: [Outliers, "the documents that belong to no topic.", "%"]
  dbcv: [DBCV, "how well the clusters are separated, from -1 to 1."]
  stability: [Stability, "agreement between random starts; 0 is chance and 1 is perfect."]
  ami: [AMI, "agreement with the known classes; 0 is chance and 1 is perfect."]

references:
  deerwester1990: {author: "Deerwester, Scott and Dumais, Susan T. and Furnas, George W. and Landauer, Thomas K. and Harshman, Richard", year: 1990, title: Indexing by Latent Semantic Analysis, journal: Journal of the American Society for Information Science, volume: 41, pages: 391--407}
  grootendorst2022: {author: "Grootendorst, Maarten", year: 2022, title: "BERTopic: Neural Topic Modeling with a Class-Based TF-IDF Procedure", howpublished: "arXiv:2203.05794"}
  mcinnes2018: {author: "McInnes, Leland and Healy, John and Melville, James", year: 2018, title: "UMAP: Uniform Manifold Approximation and Projection for Dimension Reduction", howpublished: "arXiv:1802.03426"}
  campello2013: {author: "Campello, Ricardo J. G. B. and Moulavi, Davoud and Sander, Jörg", year: 2013, title: Density-Based Clustering Based on Hierarchical Density Estimates, booktitle: Advances in Knowledge Discovery and Data Mining, pages: 160--172}
  moulavi2014: {author: "Moulavi, Davoud and Jaskowiak, Pablo A. and Campello, Ricardo J. G. B. and Zimek, Arthur and Sander, Jörg", year: 2014, title: Density-Based Clustering Validation, booktitle: Proceedings of the SIAM International Conference on Data Mining, pages: 839--847}
