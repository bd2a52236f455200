title: From topics to findings
items:
  answer:
    place: findings
    skipped: >-
      {% if group_by == [] %}No trends or groups were asked for.{% elif columns %}To see trends or compare groups,
      name one of these columns under group_by: {{ columns|listed }}.{% else %}The texts have no metadata, so there are
      no trends or groups to compare.{% endif %}
  "answer:": {place: summary, text: "{{ paragraph }}"}
  "trends:":
    place: findings
    title: "Topic shares by {{ column }}"
    caption: >-
      From the steepest rise to the steepest fall; each panel has its own scale. Dots are the observed shares. The line
      is a smooth curve from the formula {{ formula }}, and the band its 95% interval at each point. The colour is the
      verdict on a rise or fall of any shape, before and after correcting for the number of topics. At most 24 topics are drawn:
      the findings, and then the largest changes.
  "differences:":
    place: findings
    title: "Differences by {{ column }}"
    caption: >-
      {% if table["term"].nunique() == 1 %}To the right of zero, {{ table["group"].iloc[0] }} has more of the topic than
      {{ table["against"].iloc[0] }}.{% else %}To the right of zero, a group has more of the topic than all the
      others.{% endif %} Bars are 95% intervals from the formula {{ formula }}; a mark without one rests on too few units of evidence. The correction is for the number of topics
      and groups. At most 30 topics and 12 groups are drawn: the findings, and then the largest differences.
  findings:
    place: findings
    title: The findings, and whether they hold
    caption: >-
      Every comparison that is significant before the correction, the clear ones first. A trend is tested on ranks, so a
      topic can clearly rise although the slope of a straight line through it is uncertain.
    shown: [topic, name, comparison, points, interval, p_adjusted, same_sign, in_bertopic]
  effects:
    place: findings
    title: Every estimate
    caption: In shares from 0 to 1, with intervals, p-values and units of evidence; a slope is for one year or unit.
    method: >-
      We regressed each topic's share on the metadata ({{ formulas|join("; ") }}) by least squares, with whole documents
      weighted by their length in tokens.
      {% if "s(" in formulas|join %}Here s() is a natural cubic spline; the trend that we report is a straight slope.{% endif %}
      The unit of evidence was
      {% for row in table.drop_duplicates("column").to_dict("records") %}the {{ row.unit }} (n = {{ row.clusters }})
      for {{ "the trend" if row.kind == "time" else row.column }}{{ "." if loop.last else ", and" }} {% endfor %}
      Each 95% interval is the wider of two, one from a cluster jackknife with Satterthwaite's degrees of freedom
      {{ cite("satterthwaite1946") }} and one from a random-effects model{% if "time" in table["kind"].tolist() %} that
      allows for serial correlation over time{% endif %}, and is extended on one side where the shares are skewed.
      {% if table["runs"].any() %}It includes the standard error between the pooled runs.{% endif %}
      {% if "time" in table["kind"].tolist() %}Trends were tested by the same regression on the ranks of the shares.{% endif %}
      For each variable, we controlled the false discovery rate over all topics and groups at 5% {{ cite("benjamini1995") }}.
columns:
  comparison: [Comparison]
  points: [Points, "the difference in percentage points, or the change along a straight trend from first to last."]
  interval: [95% interval]
  p_adjusted: [Corrected p, "allows for the number of topics and groups; below 0.05, a finding is clear."]
  same_sign: [Same sign, "in how many of the pooled runs that had the topic the estimate points the same way."]
  in_bertopic: [In BERTopic, "whether one of BERTopic's topics shares three of the ten keywords."]
references:
  benjamini1995: {author: "Benjamini, Yoav and Hochberg, Yosef", year: 1995, title: "Controlling the False Discovery Rate: A Practical and Powerful Approach to Multiple Testing", journal: "Journal of the Royal Statistical Society, Series B", volume: 57, pages: 289--300}
  satterthwaite1946: {author: "Satterthwaite, Franklin E.", year: 1946, title: An Approximate Distribution of Estimates of Variance Components, journal: Biometrics Bulletin, volume: 2, pages: 110--114}
