export default {
  extends: "stylelint-config-standard",
  rules: {
    // The style sheet is part of every report, and has one rule on each line.
    "declaration-block-single-line-max-declarations": null,
    "at-rule-empty-line-before": null,
    "comment-empty-line-before": null,
    "declaration-empty-line-before": null,
    "custom-property-empty-line-before": null,
    "rule-empty-line-before": null,
    // Rules are grouped by the part of the page that they style.
    "no-descending-specificity": null,
  },
};
