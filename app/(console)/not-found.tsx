import { ButtonLink } from '@/components/ui/Button';
import { PageHeader } from '@/components/ui/layout';

export default function NotFound() {
  return (
    <PageHeader
      title="Not found"
      answer="This does not exist, has been deleted, or is not open to your role."
    >
      <ButtonLink href="/">Go to the start</ButtonLink>
    </PageHeader>
  );
}
