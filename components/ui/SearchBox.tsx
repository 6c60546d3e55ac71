import { QueryForm } from './QueryForm';

/** Keeps its text in the page's address, as `q`. */
export function SearchBox({ label, text }: { label: string; text?: string }) {
  return (
    <QueryForm className="w-64">
      <input
        type="search"
        name="q"
        aria-label={label}
        placeholder={label}
        defaultValue={text}
        className="control"
      />
    </QueryForm>
  );
}
