// The intrusion test's task: one choice for each question. The page does not know which one is right.

const optionsOf = (number) => data.questions[number - 1].options;

const task = {
  fields: ["choice"],
  done: "answered",
  lacks: (answer) => (answer.choice ? "" : "answer"),

  drawItem(number) {
    const { options, passage } = data.questions[number - 1];
    byId("reading").hidden = !passage;
    byId("passage").textContent = passage;
    byId("question").textContent = passage ? "Which topic does this passage not belong to?" : "Which word does not belong?";
    byId("advice").textContent = passage
      ? "Each line is a topic. Choose the one that has least to do with the passage. If you cannot tell, guess."
      : "Five of these words come from one topic. Choose the stranger. If you cannot tell, guess.";
    byId("options").replaceChildren(...options.map((text, n) => choice(n + 1, { choice: text }, text)));
  },

  drawAnswer(answer) {
    optionsOf(current()).forEach((text, n) => (byId("options").children[n].control.checked = text === answer.choice));
  },

  readAnswer(row, blank, refuse) {
    const options = optionsOf(blank.question);
    if (!options.includes(row.choice)) refuse(`“${row.choice}” is not an option of question ${blank.question}.`);
    return { choice: row.choice };
  },
};
