title: How many topics?
items:
  corpus:
    title: The corpus after each step
    method: >-
      {% set works = texts.works|unique|list|length %}
      The corpus ({{ texts.name }}; language code {{ texts.settings.language }}) has {{ texts|length|f(",") }}
      documents{% if works < texts|length %} from {{ works|f(",") }} works{% endif %}.
      {% if "#0001" in texts.ids|join %}Long works were cut into parts of about {{ reading.get("chunk_words", 1000)|f(",") }} words.{% endif %}
      {% if texts.settings.lemmatised %}The texts were already lemmatised.{% else %}Words were lemmatised with simplemma and lower-cased.{% endif %}
      {% if texts.settings.phrases %}Frequent pairs of words were joined.{% endif %}
      {% if reading.get("min_documents", 1) > 1 %}Words in fewer than {{ reading.min_documents }} documents were removed.{% endif %}
      {% if reading.get("max_share", 1) < 1 %}Words in more than {{ reading.max_share|f(".0%") }} of the documents were removed.{% endif %}
      A list of {{ texts.settings.stop_words|length }} stop words was applied, which left {{ texts.lengths.sum()|f(",") }}
      tokens of {{ texts.vocabulary|length|f(",") }} distinct words.
  dropped: {title: Documents left out}
  duplicates: {title: Duplicates, caption: They stay in the corpus.}
  figure-2-lengths: {place: papers, title: Document length, caption: The paper's Figure 2.}
  convergence:
    title: Has the sampler settled?
    caption: Each line is one run's fit to the corpus. It should be nearly flat at its right end.
    method: >-
      Latent Dirichlet allocation {{ cite("blei2003") }} was fitted by collapsed Gibbs sampling {{ cite("griffiths2004") }}
      with {{ sampler.sweeps|f(",") }} sweeps and MALLET's default priors (α summing to 5, β = 0.01{{ ", then optimised" if optimise_every }}),
      from {{ starts }} random start{{ "s" if starts > 1 }} for each K of {{ counts|listed }}.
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
      {% if table|length == 1 %}Only K={{ best }} was fitted, so there is nothing to compare it with. List more values under topic_counts.
      {% elif not basis %}There is no basis for advice, so K={{ best }} is only the grid's middle. Set seeds to 3 or more.
      {% else %}Use {{ advised|min }} to {{ advised|max }} topics. K={{ best }} has the most support.
      {% if "agreement" not in basis %}One seed cannot show which topics recur, so this rests on perplexity alone, which favours large K.{% endif %}
      {% if "gain" not in basis %}This rests on agreement alone, which favours small K.{% endif %}
      {% if best in (table.index[0], table.index[-1]) %}The best value lies on the grid's edge. Add {{ "smaller" if best == table.index[0] else "larger" }} values to topic_counts before you rely on it.{% endif %}

      A referee may ask about other criteria: {% for name, k in picks.items() %}{{ name }} picks {{ k }}{{ "." if loop.last else ";" }} {% endfor %}
      {% endif %}
  stability:
    title: Do the topics come back?
    caption: The shaded range is the advised one. Gain is the log ratio of the baseline's perplexity to the model's.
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
  topics:
    place: topics
    cards: true
    shown: [topic, name, share, keywords, verdict, reason, npmi]
    title: The topics of the chosen model
    caption: "{{ reference_note }}"
    method: The chosen model has K = {{ model.topics }} and seed {{ model.settings.seed }}.
  trust:
    title: Which of the {{ table|length }} topics to trust
    caption: Larger marks are larger topics. The best lie towards the top right. Crowded marks have no number.
  model: {place: topics, title: The chosen model, caption: Open it with ts.load_model.}
  claims:
    place: papers
    text: >-
      Der Spielraum zwischen „zu wenig“ und „zu viel“, a digital-humanities conference paper, asked what the number
      of LDA topics does to classification and coherence.
    caption: A claim holds if every part of its rule is met, fails if none is, and otherwise holds partly. Brackets are 95% intervals.

columns:
  what: [What]
  count: [Count]
  reason: [Reason]
  class: [Class]
  class_share: [Share in the class, "how much of the topic that class would hold if all classes were equally large.", "%"]
  matches: [Matches, "whether that is more than half."]
  theme: [Theme]
  words_kept: [Words kept, "of the theme's ten likeliest."]
  offshoots: [Offshoots, "further topics that take most of their words from the theme."]
  largest_offshoot: [Largest offshoot]

references:
  wallach2009: {author: "Wallach, Hanna M. and Murray, Iain and Salakhutdinov, Ruslan and Mimno, David", year: 2009, title: Evaluation Methods for Topic Models, booktitle: Proceedings of ICML, pages: 1105--1112}
