title: Reading the topics
items:
  models:
    title: The models that people are asked to judge
    shown: [model_name, topics, role]
  intrusion-test:
    title: The intrusion test
    caption: "{{ test.questions|length }} questions, for people who have not seen the topics."
    skipped: >-
      There is no intrusion test, because {% if intrusion_topics %}the topics have too few words that are foreign to
      one another{% else %}intrusion_topics is 0{% endif %}.
  codebook:
    place: papers
    title: The classes
    caption: "{% if codebook %}The study's own codebook.{% else %}After Kimmo Makkonen's coding guide.{% endif %}"
  "viewer:": {title: "Viewer for {{ model }}"}
  "sheet:": {title: "Blank sheet for {{ model }}"}
  hints:
    place: papers
    title: Automatic hints
    caption: "Where the reference texts say little about a subject, a good topic may be called random. {{ reference_note }}"
    shown: [model_name, topic, keywords, automatic_hint]

  intrusion:
    text: >-
      {% if answers.empty and test.questions %}Nobody has taken the intrusion test yet. Send its page from
      figures/{{ study }}/review/ to two or more people, put the files that they return into data/coding/{{ study }}/, and
      run notebook 4 again.{% endif %}
      {% for row in by_model.itertuples() %}
      {% if loop.changed(row.task) %}{{ "\n\n" }}In {{ row.task }}, guessing finds {{ row.chance|f(".0%") }} of the strangers.{% endif %}
      For {{ row.model_name }}{% if row.role == "earlier" %}, an earlier model{% endif %}, {{ row.coders }}
      {{ "person" if row.coders == 1 else "people" }} found {{ row.precision|f(".0%") }} (95% interval
      {{ row.low|f(".0%") }} to {{ row.high|f(".0%") }}), which is {{ "more" if row.above_chance else "not clearly more" }}.
      {% endfor %}
    method: >-
      {% if not answers.empty %}
      People judged the topics in intrusion tests {{ cite("chang2009") }}, in a shuffled order and without being told which
      model a question came from.
      {% for task, rows in by_model.groupby("task", sort=False) %}
      {% if task == "word intrusion" %}In word intrusion they saw five of a topic's best keywords and a keyword of another
      topic, matched in frequency and spelling to a sixth, and chose the one that did not belong.
      {% else %}In topic intrusion they saw up to 1,500 characters of a document, its three leading topics and an
      unrelated one, each as eight keywords, and chose the unrelated one. Where a model gave the document fewer than
      three topics, the passage's words decided the others.{% endif %}
      {% for row in rows.itertuples() %}
      For {{ row.model_name }}{% if row.role == "earlier" %}, an earlier model that is not the one reported here{% endif %},
      {{ row.coders }} {{ "person" if row.coders == 1 else "people" }} answered {{ row.questions }}
      {{ "question" if row.questions == 1 else "questions" }} with a precision of {{ row.precision|f(".0%") }} (95% interval
      {{ row.low|f(".0%") }} to {{ row.high|f(".0%") }}; chance is {{ row.chance|f(".0%") }}).
      {% endfor %}{% endfor %}
      The intervals are Wilson's, with a sample size that allows for several answers to one question.
      {% endif %}
  intrusion-precision:
    title: How often people found the stranger
    caption: The bars are 95% intervals. A model has passed if its whole bar lies to the right of chance.
  intrusion-models:
    title: Precision of each model, beside its automatic scores
    caption: The scores are means over the topics that were asked about. {{ reference_note }}
    shown: [task, model_name, questions, precision, low, high, chance, npmi, embedding_coherence]
  intrusion-differences:
    title: Differences in precision
    caption: Two models differ if the interval leaves out 0.
  intrusion-topics:
    title: Precision of each topic
    caption: A passage counts towards its leading topic.
    shown: [task, model_name, topic, keywords, answers, precision, low, high, npmi]
  intrusion-answers: {title: Every answer in the intrusion test}
  intrusion-npmi:
    title: Word intrusion against coherence
    caption: >-
      Each mark is a topic.
      {% for score, value in spearman.items() %}The rank correlation of precision with
      {{ "NPMI" if score == "npmi" else "embedding coherence" }} is {{ value|f(".2f") }}, over {{ table|length }} topics.
      {% else %}Precision or coherence is the same for all topics, so they have no correlation.{% endfor %}
      {{ reference_note }}

  advice:
    text: >-
      {% set alphas = measured[measured["measure"] == "Krippendorff's alpha"].set_index("model") %}
      {% for row in coded.itertuples() %}
      {% if row.role == "earlier" %}{{ row.model_name }} is an earlier model, so its coding says nothing about the present ones.{% endif %}
      {% if row.model_name not in alphas.index %}No topic of {{ row.model_name }} has been classed by two coders yet, so
      their agreement cannot be measured.
      {% else %}{% set alpha = alphas.loc[row.model_name] %}
      For {{ row.model_name }}, {{ alpha["coders"] }} coders with {{ alpha["topics"] }} topics in common
      {% if alpha.isna()["value"] %}used only one class. They agree, but whether by more than luck cannot be measured.
      {% else %}reach a Krippendorff's alpha of {{ alpha["value"]|f(".2f") }} (95% interval {{ alpha["low"]|f(".2f") }} to
      {{ alpha["high"]|f(".2f") }}). That is
      {% if alpha["value"] >= 0.8 %}good{% elif alpha["value"] >= 0.667 %}enough for tentative conclusions{% else %}too low to
      rely on; discuss the classes and code again{% endif %}{% if alpha["value"] >= 0.667 > alpha["low"] %}, though so few
      topics cannot rule out a poor agreement{% endif %}.
      {% endif %}{% endif %}{{ "\n\n" }}
      {% endfor %}
      {% if waiting %}No coding sheets yet for {{ waiting|listed }}. Send a viewer from
      figures/{{ study }}/review/ to two or more coders, put the files that they return into data/coding/{{ study }}/, and
      run notebook 4 again.{% endif %}
    method: >-
      {% set alphas = measured[measured["measure"] == "Krippendorff's alpha"].set_index("model") %}
      {% if not coded.empty %}Topics were coded with {{ classes|length }} classes
      {% if codebook %}of our own{% else %}after a published guide {{ cite("makkonen2017") }}{% endif %}, in a shuffled
      order and without scores.{% endif %}
      {% for row in coded.itertuples() %}
      Of the {{ row.topics }} topics in the model {{ row.model_name }}{% if row.role == "earlier" %}, an earlier model that is not the
      one reported here{% endif %}, {{ row.classed }} were classed and {{ row.named }} named, by {{ row.coders }}
      {{ "coder" if row.coders == 1 else "coders" }}{% if row.shown %} who saw each topic's top {{ row.shown }}{% endif %}.
      {% if row.model_name in alphas.index %}{% set alpha = alphas.loc[row.model_name] %}
      {% if alpha.isna()["value"] %}They used only one class, so their agreement is undefined.
      {% else %}Krippendorff's alpha {{ cite("krippendorff2004") }} was {{ alpha["value"]|f(".2f") }} on {{ alpha["topics"] }}
      topics (95% interval {{ alpha["low"]|f(".2f") }} to {{ alpha["high"]|f(".2f") }}).{% endif %}{% endif %}
      {% if row.coders > 1 %}A class or a name stood if most coders gave it{% if row.discussed %}, or if they agreed on it
      afterwards, as they did for {{ row.discussed }} of the topics{% endif %}.{% endif %}
      {% endfor %}
  coders:
    title: Who coded which model
    shown: [model_name, role, people, shown, topics, classed, named, discussed]
  agreement:
    title: Agreement between coders
    caption: "{% if table['value'].isna().any() %}A value is blank where only one class was used.{% endif %}"
  confusion:
    title: One coder's class against another's
    caption: Every pair of coders counts once for each topic.
  disagreements: {title: Classes and names that are open or were outvoted}
  settling: {title: Sheet for settling the disagreements}
  codes:
    title: Each topic's class and name
    shown: [model_name, topic, class, name, keywords, notes]
  class-shares: {title: The classes of each model's topics, caption: Unsettled topics have no majority yet.}
  class-npmi: {title: Class against coherence, caption: "{{ reference_note }}"}

columns:
  model: [Model]
  model_name: [Model, "its kind, its number of topics, and the start of its fingerprint."]
  role:
    - Role
    - >-
      the study's chosen model; an LDA run or a given file that this notebook's settings name; a single run as a
      yardstick for the core topics; or an earlier model that people have judged.
  class: [Class]
  finnish: [In Finnish]
  meaning: [Meaning]
  top_words: [Likeliest words]
  automatic_hint: [Hint, "a guess by a simple rule, not a reader's verdict."]
  task: [Task]
  questions: [Questions]
  answers: [Answers, from all people together.]
  precision: [Precision, the share of the strangers that people found.]
  chance: [Chance, the precision of guessing.]
  embedding_coherence: [Embedding coherence, "how alike the ten keywords are in meaning, by a language model."]
  against: [Against]
  difference: [Difference, "the first model's precision less the second's."]
  people: [Coders, as their sheets or files name them.]
  coders: [Coders, "for all models together, the most that one of them had."]
  shown: [Shown, of each topic.]
  classed: [Classed]
  named: [Named]
  discussed: [Discussed, topics whose class or name the coders settled together.]
  measure: [Measure]
  value: [Agreement, "0 is what luck would give, and 1 is perfect."]
  to_settle: [To settle]
  views: [Views, "each coder's class, name and notes."]
  notes: [Notes]

references:
  chang2009: {author: "Chang, Jonathan and Boyd-Graber, Jordan and Gerrish, Sean and Wang, Chong and Blei, David M.", year: 2009, title: "Reading Tea Leaves: How Humans Interpret Topic Models", booktitle: Advances in Neural Information Processing Systems 22, pages: 288--296}
  krippendorff2004: {author: "Krippendorff, Klaus", year: 2004, title: "Content Analysis: An Introduction to Its Methodology", howpublished: "Second edition, Sage"}
  makkonen2017: {author: "Makkonen, Kimmo", year: 2017, title: Luokitteluohje täysistuntokeskustelujen LDA-mallien laatuanalyysille, howpublished: Version 1.2}
