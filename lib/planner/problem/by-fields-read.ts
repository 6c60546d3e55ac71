type Node<Subject, Answer> =
  { answer: Answer } | { field: keyof Subject; byValue: Branches<Subject, Answer> };
type Branches<Subject, Answer> = Map<unknown, Node<Subject, Answer>>;

/**
 * Remembers a pure function by only those fields of its argument that it looked at, so subjects
 * that differ in nothing it cares about share one answer. Objects are compared by identity.
 */
export function byFieldsRead<Subject extends object, Answer>(
  compute: (subject: Subject) => Answer,
): (subject: Subject) => Answer {
  // A decision tree. What a pure function reads next depends only on what it has read so far.
  const root: Branches<Subject, Answer> = new Map();

  function learn(subject: Subject): Answer {
    const fields = new Set<keyof Subject>();
    const watched = new Proxy(subject, {
      get(_, name) {
        fields.add(name as keyof Subject);
        return subject[name as keyof Subject];
      },
    });
    const answer = compute(watched);

    let branches = root;
    let value: unknown;
    for (const field of fields) {
      const known = branches.get(value);
      const node = known && 'field' in known ? known : { field, byValue: new Map() };
      // Reading in another order than before breaks the premise, so that answer is not kept.
      if (node.field !== field) return answer;
      branches.set(value, node);
      branches = node.byValue;
      value = subject[field];
    }
    branches.set(value, { answer });
    return answer;
  }

  return (subject) => {
    let node = root.get(undefined);
    while (node && 'field' in node) node = node.byValue.get(subject[node.field]);
    return node ? node.answer : learn(subject);
  };
}
