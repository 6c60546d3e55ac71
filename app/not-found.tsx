import { Doorway } from '@/components/shell/Doorway';
import { ButtonLink } from '@/components/ui/Button';

export default function NotFound() {
  return (
    <Doorway title="Not found" text="There is no page at this address.">
      <ButtonLink href="/">Go to the start</ButtonLink>
    </Doorway>
  );
}
