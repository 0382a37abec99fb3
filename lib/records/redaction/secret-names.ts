const CONTAINS =
  /password|passwd|passcode|secret|token|api[-_ ]?key|authorization|private[-_ ]?key/i;
const IS = /^(?:pwd|cookies?|set-cookie|credentials?)$/i;
const HAS_WORD = /(?<![a-z])(?:pin|otp)(?![a-z])/i;
const CAMEL_CASE_JOINT = /(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g;

/** Whether a key's name says that its value is a secret. */
export function isSecretName(name: string): boolean {
  return (
    CONTAINS.test(name) ||
    IS.test(name.trim()) ||
    HAS_WORD.test(name.replace(CAMEL_CASE_JOINT, ' '))
  );
}
