title: Which topics, and how many?
items:
  corpus:
    title: The corpus after each step
    method: >-
      {% set works = texts.works|unique|list|length %}
      The corpus ({{ texts.name }}; language code {{ texts.settings.language }}) has {{ texts|length|f(",") }}
      documents{% if works < texts|length %} from {{ works|f(",") }} works{% endif %}.
      {% if "#0001" in texts.ids|join %}Long works were cut into parts of about {{ reading.get("chunk_words", 1000)|f(",") }} words.{% endif %}
      {% if texts.settings.lemmatised %}The texts were already lemmatised.{% else %}Words were lemmatised with simplemma{{ " and LemmInflect" if texts.settings.language == "en" }}, and lower-cased.{% endif %}
      {% if texts.settings.phrases %}Frequent pairs of words were joined.{% endif %}
      {% if reading.get("min_documents", 1) > 1 %}Words in fewer than {{ reading.min_documents }} documents were removed.{% endif %}
      {% if reading.get("max_share", 1) < 1 %}Words in more than {{ reading.max_share|f(".0%") }} of the documents were removed.{% endif %}
      A list of {{ texts.settings.stop_words|length }} stop words was applied, which left {{ texts.lengths.sum()|f(",") }}
      tokens of {{ texts.vocabulary|length|f(",") }} distinct words.
  dropped: {title: Documents left out}
  duplicates: {title: Duplicates, caption: They stay in the corpus.}
  figure-2-lengths: {place: papers, title: Document length, caption: The paper's Figure 2.}
  no-core-topics:
    place: summary
    text: "{{ why }} A single run is shown instead. Its topics are partly or wholly luck, so build no finding on them."
  summary:
    place: summary
    text: >-
      {% set themes = (topics.verdict == "theme").sum() %}
      {% if model.kind == "core topics" %}
      {{ model.topics }} topic{{ "s" if model.topics > 1 }} came back in at least a third of {{ model.settings.runs }} runs.
      {% else %}The chosen model is a single run with {{ model.topics }} topic{{ "s" if model.topics > 1 }}.{% endif %}
      {{ themes or "None" }} of them look{{ "s like a theme" if themes < 2 else " like themes" }}{% if themes %}, with
      {{ topics.share[topics.verdict == "theme"].sum()|f(".0%") }} of the words{% endif %}.
      {% if themes > 1 %}The largest are
      {% for name in topics[topics.verdict == "theme"].nlargest(6, "share")["name"] %}“{{ name }}”{{ "." if loop.last else " and" if loop.revindex == 2 else "," }} {% endfor %}{% endif %}
      {% if model.kind == "core topics" %}An average run put {{ model.details.uncovered.item()|f(".0%") }} of the words into
      topics that no core topic covers; the shares below count those words with the nearest ones.{% endif %}
  topics:
    place: topics
    cards: true
    shown: [topic, name, share, keywords, verdict, reason, recurrence, recurs]
    title: "{{ 'The core topics' if model.kind == 'core topics' else 'The topics of the chosen run' }}"
    caption: The verdicts come from word counts alone, so read the passages too.
    method: >-
      {% if model.kind == "core topics" %}
      Topics were estimated by pooling {{ model.settings.runs }} runs of latent Dirichlet allocation {{ cite("blei2003") }} with
      K = {{ model.settings.topic_counts|listed }}, a range derived from the prediction of held-out words (granularity:
      {{ model.settings.granularity }}; seed {{ model.settings.seed }}). Each run was fitted to passages of up to 200 tokens, without rare words, by
      {{ model.settings.sweeps }} sweeps of collapsed variational inference {{ cite("asuncion2009") }}. The runs' topics were clustered by
      their words, and the {{ model.topics }} clusters found in at least a third of the runs were averaged. The documents' topic
      shares were then inferred with these core topics held fixed.
      {% else %}The chosen model is the run with K = {{ model.topics }} and seed {{ model.settings.seed }}.{% endif %}
      Topics are described by their most relevant words, with λ = 0.6 {{ cite("sievert2014") }}.
  model: {place: topics, title: The chosen model, caption: Open it with ts.load_model.}
  stop-words:
    place: topics
    text: |-
      These frequent words occur whatever a text is about. None has been removed. Strike out those that matter to your
      question, add the rest under reading, and run again:

      "extra_stop_words": {{ words }}
  document-shares:
    place: findings
    title: Each document's topic shares
    caption: With its work, its length in tokens and its metadata, except columns of running text. It loads into R or Stata as it is.
  work-shares: {place: findings, title: Each work's topic shares, caption: The parts of each cut work are added up again.}
  two-teams:
    title: What a second team would get
    caption: >-
      {% set replicated = table.groupby("method").replicates.sum() %}
      A second team, with other seeds, finds {{ second.topics }} core topics, and {{ replicated["core topics"] }} of our
      {{ table|length // 2 }} are among them. If both teams fit a single run of that size, they share {{ replicated["a single run"] }}.
      A topic with no partner has a cosine of 0.
    method: >-
      When the whole procedure was repeated with other seeds, it gave {{ second.topics }} core topics, and
      {{ table.groupby("method").replicates.sum()["core topics"] }} of the original {{ table|length // 2 }} had a one-to-one match with a cosine of at least 0.9.
    skipped: A second team, with other seeds, finds no core topics at all. Treat these with great caution.
  convergence:
    title: Has the sampler settled?
    caption: Each line is one run's fit to the corpus. It should be nearly flat at its right end.
    method: >-
      To study the number of topics, single LDA models {{ cite("blei2003") }} were fitted by collapsed Gibbs sampling {{ cite("griffiths2004") }}
      with {{ sampler.sweeps|f(",") }} sweeps and MALLET's default priors (α summing to 5, β = 0.01{{ ", then optimised" if optimise_every }}),
      from {{ starts }} random start{{ "s" if starts > 1 }} for each K of {{ counts|listed }}.
      {% if sampler.head_start %}Each chain began at the result of 50 sweeps of collapsed variational inference {{ cite("asuncion2009") }}.{% endif %}
  figure-1-perplexity:
    place: papers
    title: Held-out perplexity
    caption: The paper's Figure 1, which it cites and we measure. Perplexity is a model's surprise at unseen text.
    method: Perplexity was measured by document completion on a held-out tenth of the works {{ cite("wallach2009") }}.
    skipped: Perplexity was not measured, because perplexity_seeds is 0.
  figure-3-f1:
    place: papers
    title: Classification from topic shares
    caption: >-
      The paper's Figure 3. Macro F1 runs from 0 to 1, and every class counts equally.
      {% if folds.left_out %}These classes have fewer separate works than there are folds, and are left out: {{ folds.left_out|listed }}.{% endif %}
    method: >-
      A linear support vector machine classified {{ folds.rows|length|f(",") }} documents in {{ folds.fold.max() + 1 }}
      stratified folds that kept works and duplicates together.
    skipped: Classification was skipped. It needs labels, with two classes of several separate works each.
  figure-4-npmi:
    place: papers
    title: Coherence of single topics
    caption: >-
      The paper's Figure 4. NPMI is 0 for words that meet by chance. The baseline is {{ table.baseline.iloc[0]|f(".4f") }}. {{ reference_note }}
    method: Coherence is the NPMI of a topic's ten likeliest words in windows of ten words {{ cite("lau2014") }}. {{ reference_note }}
  figure-5-above-baseline: {place: papers, title: Topics above the baseline, caption: "The paper's Figure 5. {{ reference_note }}"}
  self-reference:
    place: papers
    title: A corpus flatters its own topics
    caption: The outside reference is {{ outside.name }}.
    skipped: The corpus is its own reference, so the two could not be compared. Name outside texts under reference.
  figure-6-control:
    place: papers
    title: "The control: {{ size|f(',') }} topics for each K"
    caption: The paper's Figure 6. {{ reference_note }}
  criteria:
    place: papers
    title: Classic measures for choosing K
    caption: Griffiths leaves out the first half of the sweeps, and Arun sorts the topic masses.
  advice:
    text: |-
      {% set edges = (counts[0], counts[-1]) %}
      {% if counts|length == 1 %}Only K={{ low }} was fitted as a single run, so there is nothing to compare it with. List more values under topic_counts.
      {% elif not basis %}There is no basis for advice on the K of a single run. Set seeds to 3 or more.
      {% else %}
      {% if (low, high) == edges %}For a single run, the evidence cannot tell apart any of the values from K={{ low }} to {{ high }}.
      {% else %}For a single run, the evidence favours K={{ low }} to {{ high }} over the other values tried, and says too little to choose within that range.
      {% endif %}Let your question decide between broader and finer topics.
      {% if "agreement" not in basis %}One seed cannot show which topics recur, so this rests on perplexity alone, which favours large K. {% endif -%}
      {% if "gain" not in basis %}This rests on agreement alone, which favours small K. {% endif -%}
      {% if low in edges or high in edges %}The range reaches the edge of the grid, so it may go on beyond. To find out, add values to topic_counts.{% endif %}

      {% set inside = picks.items()|rejectattr(1, "in", edges)|list %}
      {% set at_edge = picks.items()|selectattr(1, "in", edges)|map(attribute=0)|list %}
      A referee may ask about the classic measures.
      {% for name, k in inside %}{{ name }} picks K={{ k }}, {{ "inside" if low <= k <= high else "outside" }} that range. {% endfor -%}
      {% if at_edge %}{{ at_edge|listed }} {{ "is" if at_edge|length == 1 else "are" }} best at an edge of the grid, which is evidence for no K.{% endif %}
      {% endif %}
  stability:
    title: Which K suits a single run?
    caption: The evidence cannot tell apart the values in the shaded range. Gain is the log ratio of the baseline's perplexity to the model's.
    method: Topics of different runs were matched by the Hungarian method, and counted as the same from a cosine of 0.75.
  representative-runs: {place: papers, title: The most typical run of each K}
  table-1-classes: {place: papers, title: "The topics of K={{ table|length }} and their classes", caption: The paper's Table 1.}
  table-2-themes:
    place: papers
    title: The same themes as K grows
    caption: The paper's Table 2, with themes matched one to one by their words.
  flow:
    place: papers
    title: How topics persist, split and appear
    caption: Each topic is joined to the earlier one that it persists from, or else that gave it the most words.
  claims:
    place: papers
    text: >-
      Der Spielraum zwischen „zu wenig“ und „zu viel“, a digital-humanities conference paper, asked what the number
      of LDA topics does to classification and coherence.
    caption: >-
      A claim holds if every part of its rule is met, fails if every part is contradicted, and holds partly if some are met and
      the rest contradicted. Evidence too weak to decide leaves it not tested. Brackets are 95% intervals.

columns:
  what: [What]
  count: [Count]
  reason: [Reason]
  verdict: [Verdict]
  recurrence: [Recurrence, "the share of the pooled runs that had the topic.", "%"]
  recurs: [Recurs, "the share of the other runs with this K that have the topic.", "%"]
  class: [Class]
  class_share: [Share in the class, "how much of the topic that class would hold if all classes were equally large.", "%"]
  matches: [Matches, "whether that is at least half-way from an equal share to the whole topic."]
  theme: [Theme]
  words_kept: [Words kept, "of the theme's ten likeliest."]
  offshoots: [Offshoots, "further topics that take most of their words from the theme."]
  largest_offshoot: [Largest offshoot]

references:
  asuncion2009: {author: "Asuncion, Arthur and Welling, Max and Smyth, Padhraic and Teh, Yee Whye", year: 2009, title: On Smoothing and Inference for Topic Models, booktitle: Proceedings of UAI, pages: 27--34}
  wallach2009: {author: "Wallach, Hanna M. and Murray, Iain and Salakhutdinov, Ruslan and Mimno, David", year: 2009, title: Evaluation Methods for Topic Models, booktitle: Proceedings of ICML, pages: 1105--1112}
