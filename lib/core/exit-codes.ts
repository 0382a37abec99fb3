export const EXIT = {
  success: 0,
  technicalFailure: 1,
  wrongUse: 2,
  businessFailure: 3,
  invalidFlow: 4,
  needsNewerKinenix: 5,
  hubUnavailable: 6,
  notFound: 7,
  failuresOnTheWay: 8,
  interrupted: 130,
} as const;

export type ExitCode = (typeof EXIT)[keyof typeof EXIT];
