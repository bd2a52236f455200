# The classes that coders choose from, after Kimmo Makkonen's coding guide (version 1.2, 2017).
# Edit a copy and name it under `codebook`. The first nine classes get the keys 1 to 9.
- class: good
  finnish: laadukas
  meaning: One theme that makes sense. A rare topic with specialist words can be good too.
- class: related
  finnish: läheiset
  meaning: Distinct but connected themes. In a model with few topics they may count as one.
- class: separate
  finnish: erilliset
  meaning: Two or more themes that have nothing to do with each other.
- class: intruded
  finnish: tunkeutunut
  meaning: One theme, with several likely words that do not belong to it.
- class: random
  finnish: satunnainen
  meaning: The words make no sensible whole. Name it "miscellaneous".
- class: chained
  finnish: ketjuuntunut
  meaning: Two themes joined through words that they share. This is rare.
- class: skewed
  finnish: vinoutunut
  meaning: One or a few words are very likely (above 0.1, say) and the rest is loose. If the rest fits one theme, it is good.
- class: general words
  finnish: yleissanoja
  meaning: Everyday words with no specialist vocabulary. Name it "common words".
- class: unclassified
  finnish: luokittelematon
  meaning: You have read the topic, and none of the classes fits.
