title: Reading the topics
items:
  codebook: {place: papers, title: The classes, caption: After Kimmo Makkonen's coding guide.}
  "viewer:": {title: "Viewer for {{ model }}"}
  "sheet:": {title: "Blank sheet for {{ model }}"}
  hints: {title: Automatic hints, caption: "{{ reference_note }}"}
  advice:
    text: >-
      {% if codes.empty %}No coding sheets yet. Send a viewer from figures/{{ study }}/review/ to two or more coders, put the
      files that they return into data/coding/{{ study }}/, and run this notebook again.{% endif %}
  agreement: {title: Agreement between coders}
  confusion: {title: One coder's class against another's, caption: Every pair of coders counts once for each topic.}
  disagreements: {title: Disagreements}
  settling: {title: Sheet for settling the disagreements}
  codes: {title: Each topic's class and name}
  class-shares: {title: The classes of each model's topics, caption: Unsettled topics have no majority yet.}
  class-npmi: {title: Class against coherence, caption: "{{ reference_note }}"}
