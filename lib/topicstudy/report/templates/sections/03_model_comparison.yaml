title: Which model finds the right document?
items:
  collections:
    place: papers
    title: The collections
    caption: >-
      {% if not questions %}No questions were given, so sentences taken out of the documents serve as queries.
      {{ table.documents[0]|f(",") }} of the {{ texts|length|f(",") }} documents take part.{% endif %}
  embeddings: {place: papers, skipped: "Sentence embeddings are left out. {{ reason }}"}
  "not scored:": {place: papers, skipped: "{{ model }} is not scored on {{ collection.name }}. {{ reason }}"}
  mean-rank:
    place: papers
    title: How many documents must be opened?
    caption: >-
      Bars are 95% intervals that allow for other questions and other seeds.
      {% if comparison_seeds == 1 %}A model that was fitted from one seed has none.{% endif %}
    method: >-
      The models ({{ models|join("; ") }}) were each fitted from {{ comparison_seeds }} random start{{ "s" if comparison_seeds > 1 }}
      {{ cite("teh2006", "blei2007", "das2015", "le2014", "rehurek2010") }}, and ranked the documents for each question by cosine
      similarity, with Dirichlet priors made symmetric; ties took the mid-rank, and copies of a document counted as one. The yardsticks were TF-IDF, BM25 {{ cite("robertson2009") }} and smoothed word
      likelihood, alone and mixed with LDA {{ cite("wei2006") }}. Their weights were chosen on a fifth of the questions, and the
      rest are reported. Intervals combined Student's interval over seeds with a jackknife over documents.
  advice:
    text: |-
      {% for name, rows in table.sort_values("mean_rank").groupby("collection", sort=False) %}
      {% set first, model = rows.iloc[0], rows[rows.kind == "topic model"].iloc[0] %}
      {% set close = leaders[name]|reject("equalto", first.method)|list %}
      {% if close %}
      In {{ name }}, no method is clearly best. The lowest mean rank, {{ first.mean_rank|f(".1f") }}, is that of {{ first.method }},
      but the evidence is too weak to put it before
      {% if close|length > 4 %}{{ close|length }} of the others.{% else %}these: {{ close|join("; ") }}.{% endif %}
      {% else %}
      In {{ name }}, the right document is found soonest by {{ first.method }}, after {{ first.mean_rank|f(".1f") }} documents on average.
      {% endif %}
      The best topic model on its own is {{ model.method }}, at {{ model.mean_rank|f(".1f") }}
      {%- if model.low > 0 %} (95% interval {{ model.low|f(".1f") }} to {{ model.high|f(".1f") }}){% endif %}.

      {% endfor %}
  rank-distribution: {place: papers, title: The distribution of ranks, caption: The best member of each family of methods.}
  "results:": {place: papers, title: "All methods on {{ collection.name }}", caption: "Coherence was counted in {{ reference.name }}."}
  seconds:
    place: papers
    text: >-
      Median processor seconds for one fit, without compiling: {% for name, value in seconds.items() %}{{ name }} {{ value|f(".1f") }}{{ "." if loop.last else ";" }} {% endfor %}
  perplexity-coherence: {place: papers, title: Perplexity against coherence, caption: Numbers are K.}
  hdp-trace:
    place: papers
    title: The number of topics that HDP infers
    caption: >-
      A topic is in use if it holds at least 25 tokens. From the third quarter of the sweeps to the last, their number changed by
      {{ drift|f("+.1%") }}. The model also keeps smaller topics until it holds nine tenths of the tokens.
  ctm-correlations: {place: papers, title: Correlations between CTM's topics, caption: Correlations of the centred log shares.}
  domain-stop-words: {place: papers, title: Domain stop words, caption: "{{ table.word|listed }}."}
  stop-words: {place: papers, title: What removing stop words does, caption: Bars are 95% intervals.}
  claims:
    place: papers
    text: InfoFormulizer, a project report, compared LDA with its rivals at finding the document that answers a question.
    caption: >-
      A claim holds if every part of its rule is met, fails if every part is contradicted, and holds partly if some are met and
      the rest contradicted. Evidence too weak to decide leaves it not tested. Brackets are 95% intervals.

columns:
  collection: [Collection]
  questions: [Questions]
  mean_rank: [Mean rank, "the number of documents that must be opened to find the right one."]
  median_rank: [Median rank]
  mrr: [MRR, "the mean of 1 / rank."]
  recall_at_1: [Recall at 1, "the share of questions answered by the first document; likewise at 5 and 10.", "%"]
  recall_at_5: [Recall at 5, "", "%"]
  recall_at_10: [Recall at 10, "", "%"]

references:
  teh2006: {author: "Teh, Yee Whye and Jordan, Michael I. and Beal, Matthew J. and Blei, David M.", year: 2006, title: Hierarchical Dirichlet Processes, journal: Journal of the American Statistical Association, volume: 101, pages: 1566--1581}
  blei2007: {author: "Blei, David M. and Lafferty, John D.", year: 2007, title: A Correlated Topic Model of Science, journal: The Annals of Applied Statistics, volume: 1, pages: 17--35}
  das2015: {author: "Das, Rajarshi and Zaheer, Manzil and Dyer, Chris", year: 2015, title: Gaussian LDA for Topic Models with Word Embeddings, booktitle: Proceedings of ACL-IJCNLP, pages: 795--804}
  le2014: {author: "Le, Quoc and Mikolov, Tomas", year: 2014, title: Distributed Representations of Sentences and Documents, booktitle: Proceedings of ICML, pages: 1188--1196}
  rehurek2010: {author: "Řehůřek, Radim and Sojka, Petr", year: 2010, title: Software Framework for Topic Modelling with Large Corpora, booktitle: Proceedings of the LREC Workshop on New Challenges for NLP Frameworks, pages: 45--50}
  robertson2009: {author: "Robertson, Stephen and Zaragoza, Hugo", year: 2009, title: "The Probabilistic Relevance Framework: BM25 and Beyond", journal: Foundations and Trends in Information Retrieval, volume: 3, pages: 333--389}
  wei2006: {author: "Wei, Xing and Croft, W. Bruce", year: 2006, title: LDA-Based Document Models for Ad-Hoc Retrieval, booktitle: Proceedings of SIGIR, pages: 178--185}
