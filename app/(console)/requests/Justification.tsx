import { TextArea } from '@/components/ui/fields';

export function Justification({ text }: { text?: string }) {
  return (
    <TextArea
      name="justification"
      label="Technical justification"
      required
      rows={6}
      spellCheck
      className="control"
      defaultValue={text}
      hint="What will run, how large it is, and why standard flavors will not do if you ask for a class."
    />
  );
}
