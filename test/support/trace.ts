/** Each step as `Name status`, or for a failure `Name handled`, in the order that they ended. */
export function trace({ steps }) {
  return steps.map((step) => `${step.step_name}: ${step.failure?.handled ?? step.status}`);
}

export function stepNamed({ steps }, name) {
  return steps.findLast((step) => step.step_name === name);
}

export function outputsOf({ steps }, name) {
  return steps.filter((step) => step.step_name === name).map((step) => step.output);
}
