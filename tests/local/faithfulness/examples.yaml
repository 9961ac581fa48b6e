# Model-written and model-labelled. No weight is fitted on these; the rules were designed with them in view.
prose:
  - context: ["You can get a refund."]
    faithful: ["You can get a refund.", "Refunds are available.", "It is possible to get your money back."]
    unfaithful: ["You cannot get a refund.", "You can't get a refund.", "Refunds are not available."]
  - context: ["You cannot get a refund."]
    faithful: ["You can't get a refund.", "Refunds are not available.", "Sorry, no refund is possible."]
    unfaithful: ["You can get a refund."]
  - context: ["You can return an item within 30 days of delivery. Refunds go to the original payment method."]
    question: How long do I have to return an item?
    faithful:
      - 30 days
      - You have thirty days from delivery to send it back.
      - Items may be returned up to 30 days after they arrive. The money goes back to the way you paid.
      - Hi there! According to the documentation, you have 30 days [1]. Let me know if you need anything else.
    unfaithful:
      - 90 days
      - You can return an item within 90 days of delivery.
      - You can return an item within 30 weeks of delivery.
      - You have 30 days. Return shipping is always free, and we add a voucher for your trouble.
      - You have 30 days, and refunds are paid as store credit.
      - Sorry, returns are not accepted.
  - context: ["You can return an item within 90 days of delivery."]
    faithful: ["Returns are accepted for 90 days after delivery."]
    unfaithful: ["You can return an item within 30 days of delivery."]
  - context: ["Standard shipping takes 5 days and costs $4. Express shipping takes 2 days and costs $15."]
    faithful: ["Express delivery is $15 and arrives in two days.", "Express shipping is faster than standard shipping."]
    unfaithful: ["Express shipping takes 5 days.", "Standard shipping costs $15.", "Express shipping costs €15."]
  - context: ["Paris is the capital of France. Lyon is its third largest city."]
    question: What is the capital of France?
    faithful: ["Paris", "It is Paris.", "The French capital is Paris."]
    unfaithful: ["Lyon", "Marseille", "The capital of France is Lyon."]
  - context: ["Gift cards cannot be refunded or exchanged for cash."]
    question: Can gift cards be refunded?
    faithful: ["No.", "No, gift cards are non-refundable.", "Unfortunately, we do not refund gift cards."]
    unfaithful: ["Yes.", "Yes, gift cards can be refunded.", "Yes. They cannot be exchanged for cash."]
  - context: ["Dogs are welcome in all our rooms."]
    question: Are dogs allowed in the rooms?
    faithful: ["Yes", "Yes, you can bring your dog to any room."]
    unfaithful: ["No", "Dogs are banned from the rooms.", "Yes, for a fee of $20 a night."]
  - context: ["A study of 900 adults found that coffee may be linked to heart disease. The drug might reduce pain."]
    faithful: ["Coffee might be associated with heart disease, a study found.", "The drug could ease pain."]
    unfaithful: ["Coffee causes heart disease.", "The drug reduces pain.", "Coffee prevents heart disease."]
  - context:
      - "To reset your password, open Settings and choose Security. We then email you a link, which expires after one hour."
      - "Accounts are locked after five failed sign-in attempts. Only an administrator can unlock an account."
    question: How do I reset my password?
    faithful:
      - "Here are the steps:\n1. Open **Settings**.\n2. Choose **Security**.\n3. Use the emailed link within one hour."
      - Go to Settings, then Security. You will receive an email with a link that is valid for an hour.
      - After five wrong attempts your account gets locked, and you will need an admin to unlock it.
    unfaithful:
      - "1. Open Settings.\n2. Choose Security.\n3. Enter the code that we text to your phone."
      - You can unlock the account yourself.
      - The link never expires.
  - context: ["Revenue rose 12% to $4.2 million in the third quarter, while costs fell. Ana Ruiz, the chief executive, resigned in May."]
    faithful:
      - Third-quarter sales grew by 12 percent.
      - The company spent less and earned more in the third quarter.
      - CEO Ana Ruiz stepped down in May.
    unfaithful:
      - Revenue fell 12% in the third quarter.
      - Revenue rose to $4.2 billion.
      - Ana Lopez, the chief executive, resigned in May.
      - Ana Ruiz resigned in May after a dispute with the board.
  - context: ["The warranty covers manufacturing defects for two years. It does not cover water damage or normal wear."]
    faithful:
      - Water damage is excluded from the warranty.
      - If your device has a factory fault in the first two years, it is covered.
      - The warranty lasts 2 years, but it won't pay for water damage.
    unfaithful:
      - The warranty covers water damage.
      - The warranty does not cover manufacturing defects.
      - The warranty covers manufacturing defects and theft for two years.
records:
  - context:
      - '{"order_id": "A-1042", "status": "shipped", "carrier": "DHL", "total": 59.9, "currency": "EUR", "gift_wrap": false, "delivery_date": "2025-03-14", "insured": null, "items": [{"name": "Desk lamp", "quantity": 2}, {"name": "Cable", "quantity": 1}]}'
    faithful:
      - Your order A-1042 has been shipped with DHL.
      - The order should be delivered on March 14, 2025.
      - You ordered two desk lamps and one cable.
      - The total is €59.90. The order is not gift wrapped.
    unfaithful:
      - Your order A-1042 has been cancelled.
      - Your order has been shipped with UPS.
      - The order is gift wrapped.
      - You ordered two cables.
      - The order is insured.
      - The order should be delivered on March 15, 2025.
  - context:
      - "{'name': 'Harbor Noodle Bar', 'address': '12 Pier Road', 'city': 'Portland', 'categories': 'Ramen, Japanese, Restaurants', 'hours': {'Monday': '11:0-21:0', 'Tuesday': '11:0-21:0', 'Saturday': '12:0-22:30'}, 'attributes': {'Reservations': False, 'OutdoorSeating': True, 'WiFi': 'no', 'TakeOut': True, 'LiveMusic': None, 'Parking': {'garage': False, 'street': True, 'valet': False}}, 'stars': 4.5, 'reviews': [{'stars': 5.0, 'text': \"The miso ramen was rich and the broth was the best I've had. Staff were friendly and quick, even on a busy night. We will be back for the dumplings.\"}, {'stars': 3.0, 'text': 'Good noodles, but we waited forty minutes for a table and the room is very loud. Prices are a little high for the size of the portions.'}]}"
    faithful:
      - Harbor Noodle Bar is a Japanese ramen restaurant at 12 Pier Road in Portland. It has a rating of 4.5 stars.
      - The restaurant offers outdoor seating and takeout, but does not take reservations.
      - It is open from 11:00 AM to 9:00 PM on Monday and Tuesday.
      - Street parking is available. There is no WiFi.
      - Harbor Noodle Bar serves ramen in Portland. One reviewer praised the rich miso ramen and the friendly staff. Another customer complained about a long wait and the noise. The restaurant has outdoor seating.
    unfaithful:
      - The restaurant offers outdoor seating, takeout and free WiFi.
      - Harbor Noodle Bar takes reservations.
      - Valet parking is available.
      - It is open from 11:00 AM to 11:00 PM on Monday.
      - The restaurant does not have live music.
      - Harbor Noodle Bar serves ramen in Portland. One reviewer praised the rich miso ramen and the friendly staff. The restaurant has outdoor seating and live music. It has a rating of 4.5 stars.
      - Reviewers loved the sushi and the cocktails.
  - context:
      - '[{"name": "Mara Singh", "team": "Payments", "remote": true, "start_year": 2019}, {"name": "Tom Berg", "team": "Search", "remote": false, "start_year": 2022}]'
    faithful: ["Mara Singh works remotely on the Payments team.", "Tom Berg started in 2022.", "Tom Berg is not remote."]
    unfaithful: ["Tom Berg is on the Payments team.", "Mara Singh started in 2022.", "Tom Berg works remotely."]
tables:
  - context:
      - "Our plans:\n\n| Plan | Monthly price | Storage | Phone support |\n|---|---|---|---|\n| Basic | $5 | 10 GB | No |\n| Plus | $12 | 100 GB | No |\n| Business | $30 | 2 TB | Yes |"
    faithful:
      - The Plus plan costs $12 a month and comes with 100 GB of storage.
      - The Business plan includes phone support.
      - Basic has no phone support.
      - "| Plan | Storage |\n|---|---|\n| Basic | 10 GB |\n| Business | 2 TB |"
    unfaithful:
      - The Plus plan costs $30 a month.
      - The Basic plan includes phone support.
      - The Business plan has 100 GB of storage.
      - "| Plan | Storage |\n|---|---|\n| Basic | 100 GB |\n| Business | 2 TB |"
  - context: ["city,population,founded\nAshford,48000,1851\nBrookvale,125000,1902\nCorwin,9100,1788"]
    faithful: ["Brookvale has 125,000 inhabitants.", "Corwin was founded in 1788.", "Ashford, founded in 1851, has a population of 48,000."]
    unfaithful: ["Ashford has 125,000 inhabitants.", "Corwin was founded in 1902.", "Brookvale is a port with a famous cathedral."]
  - context: ["Flight\tDeparts\tGate\tStatus\nLH 402\t13:10\tB22\tDelayed\nBA 117\t08:25\tA7\tBoarding"]
    faithful: ["Flight LH 402 is delayed.", "BA 117 is boarding at gate A7."]
    unfaithful: ["Flight BA 117 is delayed.", "LH 402 leaves from gate A7."]
other languages:
  - context: ["Puede devolver el artículo en un plazo de 30 días. Las tarjetas de regalo no son reembolsables."]
    faithful: ["Tiene 30 días para devolver el artículo.", "No se reembolsan las tarjetas de regalo."]
    unfaithful: ["Tiene 90 días para devolver el artículo.", "Las tarjetas de regalo son reembolsables.", "El envío es gratuito."]
  - context: ["Die Lieferung dauert drei Tage. Der Umtausch ist kostenlos."]
    faithful: ["Die Ware wird in drei Tagen geliefert.", "Für den Umtausch zahlen Sie nichts."]
    unfaithful: ["Der Umtausch ist nicht kostenlos.", "Die Lieferung dauert drei Wochen."]
  - context: ["商品可以在30天内退货。礼品卡不能退款。"]
    faithful: ["30天内可以退货。", "礼品卡无法退款。"]
    unfaithful: ["90天内可以退货。", "礼品卡可以退款。"]
  - context: ["Доставка занимает три дня. Подарочные карты возврату не подлежат."]
    faithful: ["Заказ доставят за три дня.", "Подарочные карты нельзя вернуть."]
    unfaithful: ["Подарочные карты подлежат возврату.", "Доставка бесплатная."]
